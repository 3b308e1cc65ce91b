package tavernkit

import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.transform

/** Each page of a list, fetched when it is needed: `pages { client.vcTags().list(pager = it) }`. */
fun <Page> pages(fetch: suspend (Pager) -> Page): Flow<Page> = flow {
    Pager.start().use { pager -> while (pager.hasMore()) emit(fetch(pager)) }
}

/** The items of all the [pages]: `pagedItems { client.sessions().list(pager = it) }`. */
fun <Item> pagedItems(fetch: suspend (Pager) -> List<Item>): Flow<Item> =
    pages(fetch).transform { page -> page.forEach { emit(it) } }
