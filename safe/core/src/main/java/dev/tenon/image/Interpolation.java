package dev.tenon.image;

/** How an image is resized. Each gives the pixels of the filter of that name in Pillow, which torchvision uses. */
public enum Interpolation {
    /** The nearest pixel, without antialiasing. */
    NEAREST,
    /** A triangle filter, widened to antialias when shrinking. */
    BILINEAR,
    /** A Catmull-Rom filter, widened to antialias when shrinking. */
    BICUBIC
}
