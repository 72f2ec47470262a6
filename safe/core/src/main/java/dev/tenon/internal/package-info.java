/** What core's packages share with each other, and with no other module. */
package dev.tenon.internal;
