import { type ComponentProps, type DragEvent, useState } from "react";

/** Props for an element that takes dropped files. Dragged text is left to the browser. */
export function useFileDrop(onFile: (file: File) => void): ComponentProps<"div"> & { "data-dropping": boolean } {
  const [isOver, setOver] = useState(false);
  const take = (event: DragEvent, stays: boolean): void => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setOver(stays);
  };
  return {
    "data-dropping": isOver,
    onDragOver: (event) => take(event, true),
    onDragLeave: (event) => take(event, event.relatedTarget !== null),
    onDrop: (event) => {
      take(event, false);
      Array.from(event.dataTransfer.files).forEach(onFile);
    },
  };
}
