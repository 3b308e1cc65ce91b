import type {
  MessageRole,
  TimelineContentFormat,
  TimelineFloor,
  TimelineMessageView,
  TimelinePage,
} from "../../generated/api.js";
import { wasm } from "../wasm.js";
import { remembered } from "./remembered.js";

interface Pages<Page> {
  activePage?: Page | null | undefined;
  activePages?: readonly Page[] | null | undefined;
  pages?: readonly Page[] | null | undefined;
}

/** In the order of the core's `PageSource`. */
const SOURCES = ["activePage", "activePages", "flags"] as const;

const isShownRole = remembered((role) => wasm().isShownRole(role));
const shownFormat = remembered((format) => wasm().shownFormat(format) as TimelineContentFormat);

/** One active page of a floor, or else its first page. A page may be any object. */
export function getActivePage<Page>({ activePage, activePages, pages }: Pages<Page>): Page | null {
  const source = SOURCES[wasm().sourceOfOnePage(activePage != null, !!activePages?.length)];
  if (source === "flags") return pages?.find(isActive) ?? pages?.[0] ?? null;
  return (source === "activePage" ? activePage : activePages?.[0]) ?? null;
}

/** The text that is being generated if there is any, and otherwise the active page. */
export function getDisplayPage<Page, Pending = never>(
  input: Omit<Pages<Page>, "activePages"> & { pendingOutput?: Pending | null | undefined },
): Page | Pending | null {
  return input.pendingOutput ?? getActivePage({ activePage: input.activePage, pages: input.pages });
}

/** The messages of the floors' active pages as one list, in the order given. Unknown roles are left out. */
export function buildTimelineMessages(floors: readonly TimelineFloor[]): TimelineMessageView[] {
  const views: TimelineMessageView[] = [];
  for (const floor of floors) {
    for (const page of shownPages(floor)) {
      for (const message of page.messages) {
        if (!isShownRole(message.role)) continue;
        views.push({
          id: message.id,
          role: message.role as MessageRole,
          content: message.content,
          contentFormat: shownFormat(message.contentFormat),
          seq: message.seq,
          pageId: page.id,
          floorId: floor.id,
          floorNo: floor.floorNo,
          floorState: floor.state,
          at: floor.createdAt,
          tokenIn: floor.tokenIn,
          tokenOut: floor.tokenOut,
        });
      }
    }
  }
  return views;
}

function shownPages({ activePage, activePages, pages }: Pages<TimelinePage>): readonly TimelinePage[] {
  const source = SOURCES[wasm().sourceOfAllPages(activePage != null, !!activePages?.length)];
  if (source === "flags") return pages?.filter(isActive) ?? [];
  return source === "activePage" ? [activePage as TimelinePage] : (activePages ?? []);
}

function isActive(page: unknown): boolean {
  return !!(page as { isActive?: unknown } | null | undefined)?.isActive;
}
