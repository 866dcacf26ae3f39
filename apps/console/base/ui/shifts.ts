import { type RefObject, useCallback, useEffect, useLayoutEffect, useState } from 'react';
import { flushSync } from 'react-dom';

/** How long a person needs to notice that the page has changed under their hand. */
const REACTION_MILLISECONDS = 800;

interface Tracked {
  box?: DOMRect;
  hold: () => void;
}

const buttons = new Map<Element, Tracked>();
let vacated: { button: Element; box: DOMRect; at: number }[] = [];

const overlap = (a: DOMRect, b: DOMRect): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function vacate(button: Element, box: DOMRect | undefined): void {
  if (box) vacated.push({ button, box, at: performance.now() });
}

function holdShifted(): void {
  const arrived: [Element, DOMRect, Tracked][] = [];
  for (const [button, tracked] of buttons) {
    const box = button.getBoundingClientRect();
    if (box.x === tracked.box?.x && box.y === tracked.box.y) continue;
    vacate(button, tracked.box);
    tracked.box = box;
    arrived.push([button, box, tracked]);
  }
  vacated = vacated.filter(({ at }) => performance.now() - at < REACTION_MILLISECONDS);
  for (const [button, box, { hold }] of arrived)
    if (vacated.some((place) => place.button !== button && overlap(place.box, box))) flushSync(hold);
}

/** Scrolling and resizing are the person's own doing. */
function measure(): void {
  for (const [button, tracked] of buttons) tracked.box = button.getBoundingClientRect();
}

export function watchShifts(): void {
  new MutationObserver(holdShifted).observe(document.body, { childList: true, characterData: true, subtree: true });
  new ResizeObserver(holdShifted).observe(document.body, { box: 'border-box' });
  for (const type of ['scroll', 'resize']) addEventListener(type, measure, { capture: true, passive: true });
}

/** True for a moment after each call of the function. */
export function useMoment(): [boolean, () => void] {
  const [calls, setCalls] = useState(0);
  useEffect(() => {
    if (calls === 0) return;
    const timer = setTimeout(() => setCalls(0), REACTION_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [calls]);
  return [calls > 0, useCallback(() => setCalls((before) => before + 1), [])];
}

/** Whether a button has just taken the place of another, so that a click on it was probably meant for that one. */
export function useShifted(ref: RefObject<Element | null>): boolean {
  const [shifted, hold] = useMoment();
  useLayoutEffect(() => {
    const [button, tracked]: [Element, Tracked] = [ref.current!, { hold }];
    buttons.set(button, tracked);
    return () => {
      buttons.delete(button);
      vacate(button, tracked.box);
    };
  }, [ref, hold]);
  return shifted;
}
