"""python make_images.py OUTPUT_DIRECTORY: images in each of PIL's modes, and the tensors that torchvision makes of them."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from torchvision import transforms
from torchvision.transforms import InterpolationMode

root = Path(sys.argv[1])
root.mkdir(parents=True, exist_ok=True)
pixels = np.random.default_rng(0).integers(0, 256, (23, 38, 4), dtype=np.uint8)
rgba = Image.fromarray(pixels)
rgb = rgba.convert("RGB")
IMAGES = {
    "rgb": rgb,
    "portrait": rgb.transpose(Image.Transpose.TRANSPOSE),
    "alpha": rgba,
    "grey": rgb.convert("L"),
    "grey_alpha": rgba.convert("LA"),
    "palette": rgb.quantize(200),
    "palette_alpha": rgba.quantize(16),
    "bilevel": rgb.convert("1"),
}
to_tensor = transforms.ToTensor()
normalize = transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
classify = transforms.Compose([transforms.Resize(14), transforms.CenterCrop((11, 12)), to_tensor, normalize])

expected = {}
for name, image in IMAGES.items():
    image.save(root / f"{name}.png")
    expected[name] = classify(Image.open(root / f"{name}.png").convert("RGB"))
for mode in (InterpolationMode.NEAREST, InterpolationMode.BILINEAR, InterpolationMode.BICUBIC):
    expected[mode.value] = to_tensor(transforms.Resize((31, 9), mode)(rgb))
expected["padded"] = normalize(to_tensor(transforms.CenterCrop((28, 5))(rgb)))
expected["luminance"] = to_tensor(transforms.Resize(10)(rgb.convert("L")))
expected["bytes_bgr_channels_last"] = transforms.PILToTensor()(rgb).flip(0).permute(1, 2, 0)
np.savez_compressed(root / "expected.npz", **{name: value.contiguous().numpy() for name, value in expected.items()})
