package tavernkit

/** All that is known of the failure, whatever its kind. */
val TavernException.info: ErrorInfo
    get() = when (this) {
        is TavernException.Api -> info
        is TavernException.Network -> info
        is TavernException.Timeout -> info
        is TavernException.Cancelled -> info
        is TavernException.Decode -> info
        is TavernException.Incomplete -> info
        is TavernException.InvalidInput -> info
    }

/** 200 for an error that arrived inside a stream. */
val TavernException.status: Int? get() = info.status?.toInt()

/** The server's name for the error, such as `not_found`. */
val TavernException.code: String? get() = info.code

/** False only when the server is known not to have acted on the request, so that it is safe to resend. */
val TavernException.mayHaveRun: Boolean get() = info.mayHaveRun
