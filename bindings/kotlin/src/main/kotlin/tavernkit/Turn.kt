package tavernkit

import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow

/** A reply as it streams. The request is sent when it is first read, and leaving early stops the turn. */
interface Turn<Result> : BatchedFlow<TavernRespondStreamEvent> {
    /** Passes over any remaining events, and gives the outcome of the turn. */
    suspend fun result(): Result

    /** The pieces of text that have arrived, or null at the end. It passes over other events. */
    suspend fun nextText(): List<String>?

    /** Only the pieces of the reply's text. */
    fun text(): Flow<String> = flow {
        try {
            while (true) for (piece in nextText() ?: break) emit(piece)
        } finally {
            cancel()
        }
    }
}
