import { CircleAlert, Unplug } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  role: "alert" | "status";
  text: string;
  /** Buttons. */
  children?: ReactNode;
}

export function Notice({ role, text, children }: Props): ReactNode {
  return (
    <div className="notice" role={role}>
      {role === "alert" ? <CircleAlert /> : <Unplug />}
      <p>{text}</p>
      {children}
    </div>
  );
}
