/** Zip archives, temporary copies and file signatures. For back ends and integrations: it may change in any release. */
@NotNullByDefault
package dev.tenon.files;

import org.jetbrains.annotations.NotNullByDefault;
