/** A bound limit. With a bare `LIMIT ?`, SQLite plans the statement again on every run. */
export const LIMIT = 'LIMIT CAST(? AS INTEGER)';
