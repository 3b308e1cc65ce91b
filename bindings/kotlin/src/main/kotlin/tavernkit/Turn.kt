package tavernkit

import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.mapNotNull

/** A reply as it streams. The request is sent when it is first read, and leaving early stops the turn. */
interface Turn<Result> : BatchedFlow<TavernRespondStreamEvent> {
    /** Passes over any remaining events, and gives the outcome of the turn. */
    suspend fun result(): Result

    /** Only the pieces of the reply's text. */
    fun text(): Flow<String> = mapNotNull { (it as? TavernRespondStreamEvent.Chunk)?.v1?.chunk }
}
