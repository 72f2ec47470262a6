/** Helpers for implementations of {@link dev.tenon.Backend}. Not for applications: it may change in any release. */
@NotNullByDefault
package dev.tenon.spi;

import org.jetbrains.annotations.NotNullByDefault;
