import type { Command } from 'commander';

export function addDemo(program: Command): void {
  program
    .command('demo')
    .description('Play the story of an agent on a scratch server; on a terminal, stay up to be explored')
    .action(async () => {
      const { playDemo } = await import('./play.js');
      await playDemo();
    });
}
