import kotlin.test.*
import kotlinx.coroutines.flow.*
import org.junit.jupiter.api.TestFactory
import tavernkit.*

private fun event(sequence: Int) = "id: $sequence\ndata: " +
    """{"id":"e$sequence","workspace_id":"w","project_id":"p","sequence":$sequence,"type":"floor.committed",""" +
    """"visibility":"project","source":"api","payload":{},"created_at":1}""" + "\n\n"

private fun job(status: String) =
    """{"data":{"id":"j","job_kind":"restore_core_assets","status":"$status","phase":"collecting",""" +
        """"progress_current":1,"attempt_count":1,"max_attempts":3,"available_at":1,"created_at":1,"updated_at":1}}"""

class WatchTest {
    @TestFactory
    fun `watching reconnects, drops repeats, and closes when it is left`() = overEachTransport({
        beginStream()
        send(event(number + 1) + event(number + 2))
        if (number == 0) hangUp()
    }) {
        val events = client.projects().watchEvents("p").filterIsInstance<ProjectUpdate.Event>()
        assertEquals(listOf(1L, 2L, 3L), events.take(3).map { it.event.sequence }.toList())
        until { server.closedConnections == 2 }
    }

    @TestFactory
    fun `a job is followed to its end, which may be a failure`() = overEachTransport({
        answer(job(listOf("running", "succeeded", "dead_letter")[number]))
    }) {
        val wait = { client.backupJobs().wait("j", JobWaitOptions(intervalMs = 1u)).map { it.status } }
        assertEquals(listOf(JobStatus.Running, JobStatus.Succeeded), wait().toList())

        val seen = mutableListOf<JobStatus>()
        assertEquals("job_failed", assertFailsWith<TavernException.Api> { wait().toList(seen) }.code)
        assertEquals(listOf<JobStatus>(JobStatus.DeadLetter), seen)
    }
}
