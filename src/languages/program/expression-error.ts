/** Syntax outside the subset, or a fault, a limit or a doubtful value while evaluating. */
export class ExpressionError extends Error {}
