/**
 * The pass interface and pipeline that every back end uses for its graph rewrites. For back ends: it may change in any
 * release.
 */
@NotNullByDefault
package dev.tenon.pass;

import org.jetbrains.annotations.NotNullByDefault;
