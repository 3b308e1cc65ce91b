import java.io.File
import kotlin.system.exitProcess
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.runBlocking
import tavernkit.SessionRespondFields
import tavernkit.TavernClient

private const val WARM_UPS = 5
private const val RUNS = 7

private val server: String = System.getenv("SERVER")

private fun cpuMs() = ProcessHandle.current().info().totalCpuDuration().get().toMillis()

private fun TavernClient.say(session: String) = sessions().respondStream(session, SessionRespondFields(message = "Hello"))

/** Alternates the sides in this process. Each gives a digest of what it got. */
private suspend fun compare(title: String, times: Int, kit: suspend () -> Int, peer: suspend () -> Int) {
    val expected = peer()
    val runs = List(WARM_UPS + RUNS) {
        listOf(kit, peer).map { side ->
            val (cpu, began) = cpuMs() to System.nanoTime()
            repeat(times) { check(side() == expected) { "$title: the sides disagree" } }
            listOf(cpuMs() - cpu, (System.nanoTime() - began) / 1_000_000)
        }
    }.drop(WARM_UPS)
    fun median(side: Int, figure: Int) = runs.map { it[side][figure] }.sorted()[RUNS / 2]
    val ratios = listOf(0, 1).joinToString(" | ") { "%.2f".format(median(1, it).toDouble() / median(0, it)) }
    println("| $title, $times times | ${median(0, 0)} | ${median(1, 0)} | $ratios |")
}

/** It reads Linux's /proc. */
private suspend fun reportLeaks(client: TavernClient) = repeat(4) {
    repeat(1000) {
        repeat(10) { client.sessions().getDetail("s1") }
        client.say("endless").text().first()
    }
    System.gc()
    delay(1000)
    val resident = File("/proc/self/status").readLines().first { it.startsWith("VmRSS") }.filter(Char::isDigit).toInt() / 1024
    val heap = Runtime.getRuntime().run { totalMemory() - freeMemory() } shr 20
    println("After 10,000 calls and 1,000 cancelled streams: $resident MiB, heap $heap MiB, ${File("/proc/self/fd").list()!!.size} open files")
}

fun main(): Unit = runBlocking {
    println("| Kotlin | kit, CPU ms | peer, CPU ms | peer / kit, CPU | peer / kit, time |\n| --- | --- | --- | --- | --- |")
    for (language in listOf("English", "Chinese")) {
        val (kit, peer) = TavernClient("$server/$language") to Peer("$server/$language")
        compare("$language burst", 10, {
            var length = 0
            kit.say("burst").apply { text().collect { length += it.length } }.result().generatedText.hashCode() + length
        }, {
            var length = 0
            peer.burst { length += it.length }.hashCode() + length
        })
        compare("$language timeline", 50, { kit.sessions().timeline("s1").floors.sumOf { it.messages[1].content.length } }, {
            peer.timeline().floors.sumOf { it.messages[1].content.length }
        })
    }
    reportLeaks(TavernClient("$server/English"))
    reportGrowth("$server/English")
    exitProcess(0)
}
