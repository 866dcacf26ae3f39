const prefix = document.querySelector<HTMLMetaElement>('meta[name="path-prefix"]')?.content ?? '';

/** The path under which a proxy serves Revline. It is empty for whoever reaches the server itself. */
export const BASE_PATH = `${location.pathname}/`.startsWith(`${prefix}/`) ? prefix : '';
