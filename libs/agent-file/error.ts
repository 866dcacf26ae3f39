/** Why an agent file, or the repository that holds it, cannot be read. The message is safe to print on a terminal. */
export class AgentFileError extends Error {
  override readonly name = 'AgentFileError';

  constructor(message: string) {
    super(message.replace(/\p{Cc}/gu, unicodeEscape));
  }
}

/** A fault inside a file, thrown by code that does not know the file's path. */
export class Fault extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }

  in(path: string): AgentFileError {
    return new AgentFileError(`${path}${this.line === undefined ? '' : `, line ${this.line}`}: ${this.message}`);
  }
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
