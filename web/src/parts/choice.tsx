import { useId } from "react";

type Props<Value> = { label: string; value: Value; options: [Value, string][]; onChange(value: Value): void };

/** A row of choices. They are radio buttons, so the arrow keys move among them. */
export function Choice<Value extends string>({ label, value, options, onChange }: Props<Value>) {
  const name = useId();
  return (
    <fieldset className="choice" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </fieldset>
  );
}
