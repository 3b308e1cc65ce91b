// Keys come from stored data, so `__proto__` must be an ordinary one. Plain assignment would set the prototype.

import type { ClientDataCallerOwner, ClientDataCollectionItems, ClientDataItemRecord } from "../../generated/api.js";
import { wasm } from "../wasm.js";
import { packTexts, pickGroups } from "./packed.js";

export type ClientDataOwner = ClientDataCallerOwner;
/** Items by the id of their collection. */
export type ClientDataCollectionItemsMap = Record<string, ClientDataItemRecord[]>;
/** Values by collection name and then by key. */
export type ClientDataValueMap = Record<string, Record<string, unknown>>;

interface ItemPath {
  accountId?: string | undefined;
  domainId: string;
  collectionName: string;
  itemKey: string;
}

/** The owner that a plugin calls as. */
export function buildPluginOwner(pluginId: string): ClientDataOwner {
  return { ownerType: "plugin", ownerId: pluginId };
}

/** The owner that an application calls as. */
export function buildApplicationOwner(appId: string): ClientDataOwner {
  return { ownerType: "application", ownerId: appId };
}

/** The items of each collection by its id, in the order given. */
export function groupItemsByCollection(items: readonly ClientDataItemRecord[]): ClientDataCollectionItemsMap {
  return Object.fromEntries(organizeCollectionItems(items).map((group) => [group.collectionId, group.items]));
}

/** The items of each collection, with the collections in order of first appearance. */
export function organizeCollectionItems(items: readonly ClientDataItemRecord[]): ClientDataCollectionItems[] {
  const groups = wasm().groupByKey(...packTexts(items.map((item) => item.collectionId)));
  return pickGroups(items, groups).map((own) => ({ collectionId: own[0].collectionId, items: own }));
}

/** A collection that is not in `collections` goes by its id, and the last item wins a repeated key. */
export function toClientDataMap(
  items: readonly ClientDataItemRecord[],
  collections: readonly { id: string; collectionName: string }[] = [],
): ClientDataValueMap {
  const ids = [...items.map((item) => item.collectionId), ...collections.map((collection) => collection.id)];
  const found = wasm().findCollections(...packTexts(ids), items.length);
  const byName = new Map<string, Record<string, unknown>>();
  items.forEach(({ collectionId, itemKey, valueJson }, at) => {
    const name = collections[found[at] as number]?.collectionName ?? collectionId;
    const values = byName.get(name) ?? {};
    byName.set(name, values);
    setOwn(values, itemKey, valueJson);
  });
  return Object.fromEntries(byName);
}

/** Asks the server for one item, by its collection's name and its key. */
export async function resolveItemByPath(
  client: { clientData: { items: { getByKey(path: ItemPath): PromiseLike<ClientDataItemRecord> } } },
  domainId: string,
  collectionName: string,
  itemKey: string,
  options?: { accountId?: string | undefined },
): Promise<ClientDataItemRecord> {
  return await client.clientData.items.getByKey({ accountId: options?.accountId, domainId, collectionName, itemKey });
}

/** Defining is slow, so it is kept for the keys that an object inherits. */
function setOwn(record: Record<string, unknown>, key: string, value: unknown): void {
  if (key in Object.prototype)
    Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
  else record[key] = value;
}
