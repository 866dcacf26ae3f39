import type { TrialReport, TriedExample } from '#libs/api/routes/trials';
import { exampleText, verdictText } from '#libs/wording/trials';
import { printable } from '../../base/output/style.js';

/** XML has no way to hold most control characters, half of a surrogate pair, U+FFFE or U+FFFF. */
function escaped(text: string): string {
  return printable(text.toWellFormed())
    .replace(/[\ufffe\uffff]/g, '\ufffd')
    .replace(/[&<>"\t]/g, (character) => ENTITIES[character]!);
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\t': '&#9;' };

interface Case {
  name: string;
  fault?: 'failure' | 'error';
  message: string;
}

const FAULTS: Partial<Record<TriedExample['result'], Case['fault']>> = { broken: 'failure', pending: 'error' };

/** A test case for each example. The file is green only if the trial has passed. */
export function junitOf(report: TrialReport): string {
  const { agent, verdict, examples } = report;
  const cases = examples.map((example): Case => {
    const message = [example.result, exampleText(example)].filter(Boolean).join(': ');
    return { name: example.name, fault: FAULTS[example.result], message };
  });
  const fault = verdict === 'failed' ? 'failure' : 'error';
  if (verdict !== 'passed' && !cases.some((each) => each.fault === fault))
    cases.push({ name: 'The trial as a whole', fault, message: verdictText(report) });

  const having = (kind: Case['fault']): number => cases.filter((each) => each.fault === kind).length;
  const sums = `tests="${cases.length}" failures="${having('failure')}" errors="${having('error')}"`;
  const element = ({ name, fault, message }: Case): string => {
    const text = escaped(message);
    const body = fault ? `<${fault} message="${text}">${text}</${fault}>` : `<system-out>${text}</system-out>`;
    return `    <testcase classname="${escaped(agent)}" name="${escaped(name)}">${body}</testcase>`;
  };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="revline try" ${sums}>`,
    `  <testsuite name="${escaped(agent)}" ${sums}>`,
    ...cases.map(element),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}
