/// Each page of a list, fetched when it is needed: `pages { try await client.vcTags().list(pager: $0) }`.
public func pages<Page>(_ fetch: @escaping @Sendable (Pager) async throws -> Page) -> PagedItems<Page> {
    pagedItems { [try await fetch($0)] }
}

/// The items of all the pages: `pagedItems { try await client.sessions().list(pager: $0) }`.
public func pagedItems<Item>(_ fetch: @escaping @Sendable (Pager) async throws -> [Item]) -> PagedItems<Item> {
    PagedItems(fetch: fetch)
}

public struct PagedItems<Element>: AsyncSequence, Sendable {
    let fetch: @Sendable (Pager) async throws -> [Element]

    public func makeAsyncIterator() -> BatchIterator<Element> {
        let pager = Pager.start()
        return BatchIterator(nextBatch: { pager.hasMore() ? try await fetch(pager) : nil }, cancel: {})
    }
}
