/** A listener's exception is the application's to see, and must not stop the others from hearing. */
export function guarded(listen: () => void): void {
  try {
    listen();
  } catch (thrown) {
    queueMicrotask(() => {
      throw thrown;
    });
  }
}
