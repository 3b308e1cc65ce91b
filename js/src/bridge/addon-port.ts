import { version } from "../../package.json" with { type: "json" };
import type { ClientPort, EnginePort } from "./port.js";
import { Switchboard } from "./switchboard.js";

type AddonPort = ClientPort & EnginePort;

export interface Addon {
  version(): string;
  Bridge: new (wake: () => void) => Omit<AddonPort, "backend" | "setBusy">;
}

let switchboard: Switchboard<AddonPort> | undefined;

/** The addon for this platform. It throws an error that names the package when there is none that fits. */
export function loadAddon(): Addon {
  const name = `tavern-kit-${process.platform}-${process.arch}`;
  try {
    // Reached in this way, neither `node:module` nor the addon is seen by a bundler.
    const addon = process.getBuiltinModule("module").createRequire(import.meta.url)(name) as Addon;
    if (addon.version() !== version) throw new Error(`it has version ${addon.version()}`);
    return addon;
  } catch (cause) {
    throw new Error(`The package ${name}@${version} cannot be loaded: ${(cause as Error).message}`, { cause });
  }
}

export function addonSwitchboard(): Switchboard<AddonPort> {
  return (switchboard ??= openSwitchboard(loadAddon()));
}

function openSwitchboard(addon: Addon): Switchboard<AddonPort> {
  const bridge = new addon.Bridge(() => opened.receive());
  // A handle that does nothing, and that fake timers leave alone.
  const { port1: handle } = new (process.getBuiltinModule("worker_threads").MessageChannel)();
  const setBusy = (busy: boolean): void => (busy ? handle.ref() : handle.unref());
  const opened: Switchboard<AddonPort> = new Switchboard(
    Object.assign(bridge, { backend: "native" as const, setBusy }),
  );
  return opened;
}
