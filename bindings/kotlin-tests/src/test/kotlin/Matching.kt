import java.lang.reflect.Modifier
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import tavernkit.TavernRespondStreamEvent

/** Where a typed value differs from a case's JSON. It may have more keys, and a missing one counts as null. */
fun differences(at: String, expected: JsonElement, typed: Any?): List<String> {
    val actual = plain(typed)
    val isEqual = when (expected) {
        is JsonObject if actual is Map<*, *> ->
            return expected.flatMap { (key, value) -> differences("$at.$key", value, actual[key]) }
        is JsonArray if actual is List<*> && actual.size == expected.size ->
            return expected.flatMapIndexed { index, item -> differences("$at[$index]", item, actual[index]) }
        is JsonNull -> actual == null
        !is JsonPrimitive -> false
        else -> when (actual) {
            is CaseName -> letters(expected.content.replace("*", "all")) == letters(actual.name)
            is String -> expected.isString && expected.content == actual
            else -> !expected.isString && plain(expected) == actual
        }
    }
    return if (isEqual) emptyList() else listOf("$at: expected $expected, got $actual".take(400))
}

private data class CaseName(val name: String)

private fun letters(word: String) = word.lowercase().filter(Char::isLetterOrDigit)

/** The value's outermost layer as null, a Boolean, Double, String, List, Map or [CaseName]. */
private fun plain(value: Any?): Any? = when (value) {
    null, is JsonNull, Unit -> null
    is JsonPrimitive if value.isString -> value.content
    is JsonPrimitive -> value.content.toBooleanStrictOrNull() ?: value.content.toDouble()
    is Boolean, is String, is List<*>, is Map<*, *>, is CaseName -> value
    is Number, is UShort, is UInt, is ULong -> value.toString().toDouble()
    is Enum<*> -> CaseName(value.name)
    else -> {
        val (type, fields) = value.javaClass to fields(value)
        when {
            value is TavernRespondStreamEvent -> mapOf("type" to CaseName(type.simpleName), "payload" to fields["v1"])
            type.enclosingClass == null -> fields + (fields["rest"] as? JsonObject).orEmpty()
            else -> if (fields.isEmpty()) CaseName(type.simpleName) else plain(fields["v1"])
        }
    }
}

/** Under both spellings, since a few records keep the wire's in JavaScript. */
private fun fields(record: Any): Map<String, Any?> = buildMap {
    for (field in record.javaClass.declaredFields.filterNot { Modifier.isStatic(it.modifiers) }) {
        val value = field.apply { isAccessible = true }.get(record)
        put(field.name, value)
        put(field.name.replace(Regex("[A-Z]")) { "_" + it.value.lowercase() }, value)
    }
}
