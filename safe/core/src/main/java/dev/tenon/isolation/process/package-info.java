/** One worker process as the application sees it: its start, its connections, its monitoring and its exit. */
package dev.tenon.isolation.process;
