/**
 * Argument checks, message text, limits and the lifetime rule. For back ends and integrations: it may change in any
 * release.
 */
@NotNullByDefault
package dev.tenon.support;

import org.jetbrains.annotations.NotNullByDefault;
