/** The program that runs in a worker process. */
package dev.tenon.isolation.worker;
