/** A ref for a field that takes the place of the button that was just pressed, so that the keyboard is not left nowhere. */
export const takeFocus = (field: HTMLElement | null) => field?.focus();
