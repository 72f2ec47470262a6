/** The helper threads that share the tasks of a step with the calling thread. */
package dev.tenon.executor.thread;
