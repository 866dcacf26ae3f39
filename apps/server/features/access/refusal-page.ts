import type { FastifyReply } from 'fastify';
import { PROBLEM_STATUS, type Refusal } from '#libs/domain/kernel/refusal';
import { escapeHtml } from '../../platform/http/console.js';

/** For somebody who is between the provider and the console, and would else be shown JSON. */
export function sendRefusalPage(reply: FastifyReply, { code, message }: Refusal, home: string): void {
  const page = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Not signed in · Revline</title>
<main style="font: 16px/1.5 system-ui; max-width: 30em; margin: 20vh auto; padding: 16px">
<h1>You are not signed in</h1>
<p>${escapeHtml(message)}</p>
<p><a href="${escapeHtml(home)}/">Back to Revline</a></p>
</main>`;
  reply
    .code(PROBLEM_STATUS[code])
    .type('text/html; charset=utf-8')
    .header('content-security-policy', "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
    .send(page);
}
