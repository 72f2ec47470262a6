/** What a model changes from call to call: finding it, and copying it for a session. */
package dev.tenon.torch.internal.state;
