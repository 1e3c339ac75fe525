/** A ref for a field that takes the place of the button that was just pressed, so that the keyboard is not left nowhere. */
export const takeFocus = (field: HTMLElement | null) => field?.focus();

export const STATUS_ID = "run-status";

/** After a decision its buttons go. The next Tab from the run's status leads on to whatever waits next. */
export const focusStatus = () => document.getElementById(STATUS_ID)?.focus({ preventScroll: true });
