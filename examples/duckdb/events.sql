-- The view that the other queries read. Run it in an export's folder.
CREATE VIEW events AS
SELECT (entry->>'position')::BIGINT AS position, (entry->>'time')::TIMESTAMP AS time,
       entry->>'type' AS type, entry->>'actor' AS actor, entry->'data' AS data, content,
       entry->>'$.data.agent' AS agent, entry->>'$.data.run' AS run, (entry->>'$.data.revision')::INT AS revision
FROM read_ndjson('events.jsonl', columns = {entry: 'JSON', content: 'JSON'});
