// In Node the engine is in the addon. The browser's bundle has load.browser.ts in this file's place.
import { addonSwitchboard } from "../../bridge/addon-port.js";
import type { EnginePort } from "../../bridge/port.js";
import type { Switchboard } from "../../bridge/switchboard.js";

export function engineSwitchboard(): Switchboard<EnginePort> {
  return addonSwitchboard();
}

/** What to wait for before the engine can be called, if anything. */
export function loading(): Promise<void> | undefined {
  return undefined;
}

export function isLoaded(): boolean {
  return true;
}
