/** They are drawn apart from the page, and close again. */
const OVERLAYS = '.dialog, .menu';

/** Where the focus goes if its element is removed: what that stood in, then what opened its overlay, and so on. */
let trail: HTMLElement[] = [];

function remember({ target }: Event): void {
  const element =
    target instanceof Element && target.closest<HTMLElement>('a, button, input, select, textarea, [tabindex]');
  if (!element) return;
  const overlay = element.closest(OVERLAYS);
  if (!overlay && !element.closest('#console')) return;
  const around: HTMLElement[] = [];
  for (let each: HTMLElement | null = element; each; each = each === overlay ? null : each.parentElement)
    around.push(each);
  trail = overlay ? [...around, ...trail.filter((each) => each.isConnected && !overlay.contains(each))] : around;
}

/** Never to a neighbour's button, which a second Enter would press. */
function restoreFocus(): void {
  if (document.activeElement !== document.body || trail[0]?.isConnected !== false) return;
  const main = document.querySelector('main');
  const next =
    trail.find((each) => each.checkVisibility() && !each.matches(':disabled') && !each.contains(main)) ?? main;
  if (next?.matches(':not(a, button, input, select, textarea, [tabindex])')) {
    next.tabIndex = -1;
    next.addEventListener('blur', () => next.removeAttribute('tabindex'), { once: true });
  }
  next?.focus({ preventScroll: true });
}

/** An Enter that is held down would open a dialog and then confirm it. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  if (!event.repeat || event.key !== 'Enter' || (event.target as Element).matches('textarea, [contenteditable]'))
    return;
  event.preventDefault();
  event.stopPropagation();
}

export function watchKeyboard(): void {
  // Safari does not focus a button that is clicked.
  for (const type of ['focusin', 'click']) addEventListener(type, remember, true);
  new MutationObserver(restoreFocus).observe(document.body, { childList: true, subtree: true });
  addEventListener('keydown', ignoreHeldEnter, true);
}
