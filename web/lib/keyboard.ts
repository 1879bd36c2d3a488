import { useLayoutEffect } from "preact/hooks";

/** Shift with a character key, and AltGr, do not count: some layouts need them to type a digit or a slash. */
function hasModifier(event: KeyboardEvent): boolean {
  if (event.metaKey || (event.shiftKey && event.key.length > 1)) return true;
  return (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
}

/** Binds page-wide single-key shortcuts, except in text fields and with modifier keys. `actions` is keyed by key name. */
export function useKeyboardShortcuts(actions: Record<string, (() => unknown) | undefined>): void {
  useLayoutEffect(() => {
    function handleKeyDown(event: KeyboardEvent) {
      const target = event.target as Element;
      if (event.defaultPrevented || hasModifier(event)) return;
      if (target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) return;
      if (event.key === "Enter" && target.matches("a, button, summary")) return;
      const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
      if (!action) return;
      event.preventDefault();
      // Ignore auto-repeat, or a held key would label several events.
      if (!event.repeat) action();
    }
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  });
}
