import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';

interface Report {
  /** What the rule would fill its message with. */
  message: Record<string, string>;
  range: [number, number];
}

/** Some rules report a range that begins at the secret's label and ends inside it, so what they quote comes first. */
function secretsOf(text: string, { message: { typeName, ...quoted }, range }: Report): string[] {
  const found = Object.values(quoted).filter((value) => value && text.includes(value));
  return found.length > 0 ? found : [text.slice(...range)];
}

/**
 * The secrets that secretlint's recommended rules find in a text. They run without its engine, which keeps a
 * profile of every text for the life of the process, and lets a comment in the text switch them off.
 */
export async function scanForSecrets(text: string): Promise<string[]> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  const secrets: string[] = [];
  const context = {
    createTranslator: () => (_id: string, quoted: object) => ({ ...quoted }),
    ignore: () => undefined,
    report: (report: Report) => secrets.push(...secretsOf(text, report)),
  } as unknown as SecretLintRuleContext;
  const source = { content: text, contentType: 'text', ext: '' } as SecretLintSourceCode;
  for (const rule of rules) await rule.create(context, { enableIDScanRule: true }).file?.(source);
  return secrets;
}
