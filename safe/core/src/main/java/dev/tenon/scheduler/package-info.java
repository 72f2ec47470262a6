/**
 * Admission, queues, thread counts, timeouts and cancellation for every call in the process. For back ends: it may
 * change in any release.
 */
@NotNullByDefault
package dev.tenon.scheduler;

import org.jetbrains.annotations.NotNullByDefault;
