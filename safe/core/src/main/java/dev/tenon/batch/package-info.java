/**
 * The proof that a function's rows are independent, and the joining of rows that rests on it. For back ends and
 * integrations: it may change in any release.
 *
 * <p>The proof is an abstract interpretation of the graph for a symbolic number of rows. A back end walks its graph and
 * names, for each operator that it knows, a rule of this package. Any other operator may mix rows.
 */
@NotNullByDefault
package dev.tenon.batch;

import org.jetbrains.annotations.NotNullByDefault;
