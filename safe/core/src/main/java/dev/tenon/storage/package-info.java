/** The arrays behind tensors. For back ends: it may change in any release. */
@NotNullByDefault
package dev.tenon.storage;

import org.jetbrains.annotations.NotNullByDefault;
