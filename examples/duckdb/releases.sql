-- Who released each revision and why, how long was it active, and who ended that?
SELECT revision, time AS since, actor AS released_by,
       coalesce(content->>'$.note.value.description', content->>'$.note.value.reason') AS why,
       lead(time) OVER later - time AS active_for, lead(actor) OVER later AS ended_by,
       lead(type) OVER later = 'RevisionRolledBack' AS rolled_back
FROM events
WHERE agent = 'refunds' AND type IN ('RevisionActivated', 'RevisionRolledBack')
WINDOW later AS (ORDER BY position) ORDER BY position;
