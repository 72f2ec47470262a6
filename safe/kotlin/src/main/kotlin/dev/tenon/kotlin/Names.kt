package dev.tenon.kotlin

import dev.tenon.torch.NamesMode

/**
 * Runs [block] with PyTorch's named tensors on, and then restores the mode. Needs `tenon-torch`.
 *
 * The mode belongs to the thread, and a coroutine may resume on another. So this is not inline, which makes suspending
 * in the block a compile error.
 */
public fun <T> withNames(block: () -> T): T = NamesMode.enabled().use { block() }

/** Like [withNames], with names ignored. */
public fun <T> withoutNames(block: () -> T): T = NamesMode.disabled().use { block() }
