package tavernkit

import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.StateFlow
import kotlinx.coroutines.flow.asStateFlow
import kotlinx.coroutines.launch

suspend fun AgentSession(options: AgentSessionOptions): AgentSession = openAgentSession(options, sharedTransport)

fun AgentClient(baseUrl: String, token: AgentTokenProvider? = null) = AgentClient(baseUrl, token, sharedTransport)

/** The session as a screen shows it, until it ends or [scope] is cancelled. */
fun AgentSession.view(scope: CoroutineScope) = AgentView(viewPatches(), scope)

fun AgentClient.view(scope: CoroutineScope, sessionId: String) = AgentView(viewPatches(sessionId), scope)

class AgentView internal constructor(private val patches: AgentViewPatches, scope: CoroutineScope) {
    private val current = MutableStateFlow(patches.emptyState())

    val state: StateFlow<AgentViewState> = current.asStateFlow()

    private val following = scope.launch {
        try {
            patches.batches().collect { current.value = it.fold(current.value, AgentViewState::patched) }
        } catch (error: TavernException) {
            val failure = AgentViewFailure("stream", error.code ?: "stream_failed", error.info.message)
            current.value = current.value.copy(status = AgentViewStatus.ERROR, lastError = failure)
        }
    }.apply { invokeOnCompletion { patches.cancel() } }

    /** Events do not carry what the user said. */
    fun appendUserMessage(text: String) = patches.appendUserMessage(text)

    fun setDelivery(text: AgentDelivery = AgentDelivery.STREAM, thinking: AgentDelivery = AgentDelivery.STREAM) =
        patches.setDelivery(text, thinking)

    fun dispose() = following.cancel()
}

private fun AgentViewState.patched(patch: AgentViewPatch): AgentViewState = when (patch) {
    is AgentViewPatch.Messages -> copy(messages = messages.spliced(patch.start, patch.removed, patch.added))
    is AgentViewPatch.Parts -> withParts(patch.message) { spliced(patch.start, patch.removed, patch.added) }
    is AgentViewPatch.Append -> withParts(patch.message) { spliced(patch.part, 1, listOf(get(patch.part) + patch.text)) }
    is AgentViewPatch.ActiveTools -> copy(activeTools = activeTools.spliced(patch.start, patch.removed, patch.added))
    is AgentViewPatch.Notices -> copy(notices = notices.spliced(patch.start, patch.removed, patch.added))
    is AgentViewPatch.Status -> copy(status = patch.status)
    is AgentViewPatch.Usage -> copy(usage = patch.usage)
    is AgentViewPatch.LastError -> copy(lastError = patch.lastError)
}

private fun AgentViewState.withParts(at: Int, change: List<AgentViewPart>.() -> List<AgentViewPart>) =
    copy(messages = messages.spliced(at, 1, listOf(messages[at].run { copy(parts = parts.change()) })))

private operator fun AgentViewPart.plus(more: String) = when (this) {
    is AgentViewPart.Text -> copy(text = text + more)
    is AgentViewPart.Thinking -> copy(text = text + more)
    is AgentViewPart.ToolCall -> this
}

private fun <T> List<T>.spliced(start: Int, removed: Int, added: List<T>) = take(start) + added + drop(start + removed)
