package dev.tenon.kotlin

import dev.tenon.Outputs
import dev.tenon.Tensor
import kotlin.reflect.KProperty

/** A copy of the part at [index] along the first axes, which it drops. A negative index counts from the end. */
public operator fun Tensor.get(vararg index: Int): Tensor {
    val shape = shape()
    require(index.size <= shape.size) { "Index ${index.asList()} has more axes than shape ${shape.asList()}" }
    var parts = 1L
    var position = 0L
    for ((axis, at) in index.withIndex()) {
        val length = shape[axis]
        require(at in -length..<length) { "Index ${index.asList()} is outside shape ${shape.asList()}" }
        parts *= length
        position = position * length + at.mod(length)
    }
    return reshape(parts, size() / parts).slice(position, position + 1)
        .reshape(*shape.copyOfRange(index.size, shape.size))
}

/** A copy of these [rows] along the first axis, which it keeps. */
public operator fun Tensor.get(rows: IntRange): Tensor = slice(rows.first.toLong(), rows.last + 1L)

/** The only element, as a `Float`, `Double`, `Long`, `Int`, `Boolean` or `String` that the dtype fits in. */
public inline fun <reified T : Any> Tensor.item(): T = item(T::class.javaObjectType)

@PublishedApi
internal fun <T : Any> Tensor.item(type: Class<T>): T {
    check(size() == 1) { "Expected one element, but shape ${shape().asList()} has ${size()}" }
    val scalar = reshape()
    val value: Any = when (type.kotlin) {
        Float::class -> scalar.getFloat()
        Double::class -> scalar.getDouble()
        Long::class -> scalar.getLong()
        Int::class -> scalar.getInt()
        Boolean::class -> scalar.getBoolean()
        String::class -> scalar.getString()
        else -> throw IllegalArgumentException("Cannot read an element as ${type.simpleName}")
    }
    return type.cast(value)
}

/** Reads the output that has the property's name: `val score by outputs`. */
public operator fun Outputs.getValue(owner: Any?, property: KProperty<*>): Tensor = get(property.name)

/** Whether there is an output of that name. */
public operator fun Outputs.contains(name: String): Boolean = name in names()

/** The first output, in the order of [Outputs.names]. */
public operator fun Outputs.component1(): Tensor = at(0)

/** The second output. */
public operator fun Outputs.component2(): Tensor = at(1)

/** The third output. */
public operator fun Outputs.component3(): Tensor = at(2)

/** The fourth output. */
public operator fun Outputs.component4(): Tensor = at(3)

/** The fifth output. */
public operator fun Outputs.component5(): Tensor = at(4)

private fun Outputs.at(position: Int): Tensor {
    check(position < names().size) { "Expected at least ${position + 1} outputs, but there are only ${names()}" }
    return values()[position]
}
