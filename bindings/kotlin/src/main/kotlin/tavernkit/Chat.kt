package tavernkit

import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.StateFlow
import kotlinx.coroutines.flow.asStateFlow
import kotlinx.coroutines.launch

/** Opens a chat on its newest messages. It lives until it is disposed, or until [scope] is cancelled. */
fun TavernClient.chat(scope: CoroutineScope, options: ChatOptions) = Chat(chatParts(options), scope)

/** One conversation: its [state] to show, and the actions of [ChatControls]. */
class Chat internal constructor(parts: ChatParts, scope: CoroutineScope) : ChatControlsInterface by parts.controls {
    private val snapshot = MutableStateFlow(parts.snapshot)

    val state: StateFlow<ChatSnapshot> = snapshot.asStateFlow()

    init {
        scope.launch {
            parts.patches.batches().collect { snapshot.value = it.fold(snapshot.value, ChatSnapshot::patched) }
        }.invokeOnCompletion {
            parts.patches.cancel()
            snapshot.value = snapshot.value.copy(status = ChatStatus.CLOSED, canStop = false)
        }
    }
}

private fun ChatSnapshot.patched(patch: ChatPatch): ChatSnapshot = when (patch) {
    is ChatPatch.Messages -> {
        val start = patch.start.toInt()
        copy(messages = messages.take(start) + patch.added + messages.drop(start + patch.removed.toInt()))
    }
    is ChatPatch.Append ->
        copy(pending = pending?.run { copy(text = text + patch.text, reasoning = reasoning + patch.reasoning) })
    is ChatPatch.Pending -> copy(pending = patch.pending)
    is ChatPatch.Status -> copy(status = patch.status, canStop = patch.canStop)
    is ChatPatch.Earlier -> copy(hasEarlier = patch.hasEarlier)
    is ChatPatch.Failure -> copy(error = patch.error)
    is ChatPatch.Unsent -> copy(unsent = patch.unsent)
    is ChatPatch.Unconfirmed -> copy(unconfirmed = patch.unconfirmed)
}
