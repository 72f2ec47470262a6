

xPlaceholder*
dtype0

yIsolationIdentityx