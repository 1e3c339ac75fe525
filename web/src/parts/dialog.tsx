import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useAction } from "../api";
import { Failure } from "./notices";

type Props = { title: string; wide?: boolean; onClose(): void; children: ReactNode };

export function Dialog({ title, wide, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className={wide ? "wide" : undefined} aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <button type="button" className="quiet icon" aria-label="Close" onClick={() => dialog.current?.close()}>
          <X size={18} />
        </button>
      </header>
      {children}
    </dialog>
  );
}

type ConfirmProps = { label: string; question: string; action(): Promise<unknown>; children: ReactNode };

/** A button for something that cannot be taken back. */
export function Confirm({ label, question, action, children }: ConfirmProps) {
  const [open, setOpen] = useState(false);
  const { act, busy, error } = useAction();
  const confirm = () => act(() => action().then(() => setOpen(false)));
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && (
        <Dialog title={question} onClose={() => setOpen(false)}>
          <p>{children}</p>
          <Failure error={error} />
          <div className="buttons">
            <button type="button" className="danger" disabled={busy} onClick={confirm}>
              {label}
            </button>
            <button type="button" onClick={() => setOpen(false)}>
              Keep it
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
