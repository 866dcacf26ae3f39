-- Whom did revision 2 refund, and did each write go through? These are the gateway's real calls. A write's last
-- outcome counts, since a member may have settled an unknown one. What was erased is null.
SELECT call.time, request.content->>'$.user.value' AS customer, call.content->'$.arguments.value' AS arguments,
       (SELECT arg_max(data->>'outcome', position) FROM events
        WHERE type IN ('ToolCallFinished', 'ToolCallSettled') AND (data->>'call') = (call.data->>'call')) AS outcome
FROM events AS call
JOIN events AS request ON request.type = 'RunRequested' AND request.run = call.run
WHERE call.type = 'ToolCalled' AND call.agent = 'refunds' AND call.revision = 2
  AND (call.data->>'tool') = 'crm.refund' AND (call.data->>'handling') = 'real'
ORDER BY call.position;
