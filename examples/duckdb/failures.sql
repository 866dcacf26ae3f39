-- Which revision failed more, and when did that begin? Tests, trials and the reviser's runs are left out.
SELECT revision, count(*) AS runs,
       round(100 * avg(((data->>'outcome') = 'failed')::INT), 1) AS percent_failed,
       min(coalesce((data->>'endedAt')::TIMESTAMP, time)) FILTER ((data->>'outcome') = 'failed') AS first_failure
FROM events
WHERE agent = 'refunds' AND type IN ('RunFinished', 'RunReported') AND (data->>'outcome') IN ('completed', 'failed')
  AND run NOT IN (SELECT run FROM events WHERE type = 'RunStarted' AND (data->>'source') IN ('test', 'internal'))
GROUP BY revision ORDER BY revision;
