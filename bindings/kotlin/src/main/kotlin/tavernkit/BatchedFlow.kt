package tavernkit

import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.FlowCollector
import kotlinx.coroutines.flow.flow

/**
 * A stream from the server, to be collected once. However collecting ends, by cancellation, `take` or an
 * exception, the connection is closed.
 */
interface BatchedFlow<T> : Flow<T> {
    /** What has arrived, or null at the end. It waits only when nothing has. */
    suspend fun nextBatch(): List<T>?

    /** Closes the connection. A collector that is still running gets [TavernException.Cancelled]. */
    fun cancel()

    /** The same items, as many at a time as have arrived: one redraw for a burst. */
    fun batches(): Flow<List<T>> = flow {
        try {
            while (true) emit(nextBatch() ?: break)
        } finally {
            cancel()
        }
    }

    override suspend fun collect(collector: FlowCollector<T>) =
        batches().collect { batch -> batch.forEach { collector.emit(it) } }
}
