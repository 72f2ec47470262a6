"""python make_vision.py OUTPUT_DIRECTORY: models that call torchvision's operators, and small detectors."""

import sys
from pathlib import Path

import torch
from case_writer import Invalid, recreate_directory, strip_debug_records, write_case, write_torch_case
from torch import Tensor, nn, rand, randn, tensor
from torchvision import ops
from torchvision.models import detection
from torchvision.models.detection import anchor_utils, faster_rcnn, mask_rcnn, ssdlite

root = Path(sys.argv[1])
torch.manual_seed(0)
AUTO = torch.export.Dim.AUTO


def create_boxes(count: int, extent: float) -> Tensor:
    corners = rand(count, 2) * extent
    return torch.cat([corners, corners + rand(count, 2) * extent / 2], 1)


def create_regions(count: int) -> Tensor:
    """Random regions, then some that are outside, empty, inverted, on pixel boundaries and larger than the map."""
    special = [[-30, -30, -20, -20], [5, 5, 5, 5], [12, 9, 3, 2], [1, 3, 9, 15], [-3, -2, 40, 30], [-2.5, 17, 4, 21]]
    boxes = torch.cat([create_boxes(count, 16), tensor(special)])
    return torch.cat([torch.randint(0, 2, (len(boxes), 1)), boxes], 1)


def suppress(_: nn.Module, boxes: Tensor, scores: Tensor) -> Tensor:
    return torch.cat([ops.nms(boxes, scores, threshold) for threshold in (0.0, 0.3, 0.5)])


def align_regions(_: nn.Module, features: Tensor, regions: Tensor) -> Tensor:
    settings = [(ratio, aligned) for ratio in (-1, 2) for aligned in (False, True)]
    return torch.stack([ops.roi_align(features, regions, (3, 2), 0.5, *setting) for setting in settings])


def pool_regions(_: nn.Module, features: Tensor, regions: Tensor) -> Tensor:
    maxima, indices = torch.ops.torchvision.roi_pool(features, regions, 0.5, 3, 2)
    return torch.stack([maxima, indices.to(maxima.dtype)])


def deform(module: nn.Module, image: Tensor, offset: Tensor, mask: Tensor) -> Tensor:
    return torch.stack([module.biased(image, offset, mask).relu_(), module.grouped(image, offset[:, :12])])


def write_operator_cases(form: str) -> None:
    def write(name: str, forward, calls, members=None) -> None:
        batch = {"dynamic_shapes": tuple({0: AUTO} for _ in calls[0])} if form == "export" else {}
        valid = calls if form == "trace" else calls[:2]
        write_torch_case(root / f"{name}_{form}", f"torchvision's {name}.", forward, valid, members, form, **batch)

    # Integer corners give overlaps that equal a threshold, and scores of one digit give ties.
    ties = (create_boxes(150, 12).round(), rand(150).round(decimals=1))
    not_finite = (create_boxes(20, 8), rand(20))
    not_finite[0][3, 1], not_finite[0][5, 2], not_finite[1][7] = torch.nan, torch.inf, torch.nan
    write(
        "nms",
        suppress,
        [
            (create_boxes(60, 100), rand(60)),
            ties,
            not_finite,
            (create_boxes(0, 1), rand(0)),
            (ties[0].double(), ties[1].double()),
            Invalid((rand(5, 3), rand(5))),
            Invalid((rand(5, 4), rand(6))),
        ],
    )
    features = randn(2, 3, 9, 11)
    with_nan = features.clone()
    with_nan[1, 1, 4, 5], with_nan[0, 2, 3, 3] = torch.nan, -torch.inf
    region_calls = [
        (features, create_regions(8)),
        (randn(3, 3, 9, 11), create_regions(2)),
        (with_nan, create_regions(8)),
        (features, create_regions(0)[:0]),
        (features.double(), create_regions(2).double()),
        *(Invalid((features, tensor([[index, 0.0, 0, 4, 4]]))) for index in (2, -1, 1e9, torch.nan)),
        Invalid((features[0], create_regions(1))),
    ]
    write("roi_align", align_regions, [*region_calls, Invalid((features, tensor([[0, 0, 0, 1e30, 1e30]])))])
    write("roi_pool", pool_regions, region_calls)
    geometry = {"kernel_size": (3, 2), "stride": (2, 1), "padding": (1, 2), "dilation": (1, 2)}
    layers = {"biased": ops.DeformConv2d(4, 6, **geometry), "grouped": ops.DeformConv2d(4, 6, groups=2, bias=False, **geometry)}
    calls = [(randn(count, 4, 7, 5), randn(count, 24, 4, 7) * 2, rand(count, 12, 4, 7)) for count in (2, 3, 1)]
    calls[2][1][0, 0, 0, :2] = tensor([1e30, -torch.inf])
    write("deform_conv2d", deform, [*calls, Invalid((randn(1, 4, 9, 5), *calls[2][1:]))], layers)


def create_backbone() -> nn.Module:
    backbone = nn.Sequential(
        ops.Conv2dNormActivation(3, 8, stride=2), ops.Conv2dNormActivation(8, 8, stride=2), nn.MaxPool2d(2)
    )
    backbone.out_channels = 8
    return backbone


def create_two_stage_options() -> dict:
    return {
        "min_size": 48,
        "max_size": 64,
        "rpn_anchor_generator": anchor_utils.AnchorGenerator(((12, 24),), ((0.5, 1.0, 2.0),)),
        "rpn_post_nms_top_n_test": 30,
        "box_roi_pool": ops.MultiScaleRoIAlign(["0"], 3, 2),
        "box_head": faster_rcnn.TwoMLPHead(8 * 9, 16),
        "box_predictor": faster_rcnn.FastRCNNPredictor(16, 4),
        "box_detections_per_img": 4,
    }


def write_detector_case(name: str, model: nn.Module) -> None:
    batches = [[rand(3, 24, 32)], [rand(3, 30, 20), rand(3, 16, 16)]]
    with torch.no_grad():
        # Larger weights spread the scores, so that rounding can't reorder them.
        for parameter in model.parameters():
            if parameter.dim() > 1:
                nn.init.kaiming_normal_(parameter)
        model.eval()
        calls = [
            (
                "forward",
                {f"images.{index}": image.numpy() for index, image in enumerate(images)},
                {
                    f"output.1.{index}.{key}": value.numpy()
                    for index, result in enumerate(model(images))
                    for key, value in result.items()
                },
            )
            for images in batches
        ]
    recreate_directory(root / name)
    torch.jit.script(model).save(root / name / "model.pt")
    strip_debug_records(root / name / "model.pt")
    about = f"A scripted {type(model).__name__} with a small backbone and random weights."
    write_case(root / name, {"format": "torchscript", "model": "model.pt", "about": about}, calls)


write_operator_cases("trace")
write_operator_cases("export")
write_detector_case("faster_rcnn", detection.FasterRCNN(create_backbone(), **create_two_stage_options()))
write_detector_case(
    "mask_rcnn",
    detection.MaskRCNN(
        create_backbone(),
        mask_roi_pool=ops.MultiScaleRoIAlign(["0"], 4, 2),
        mask_head=mask_rcnn.MaskRCNNHeads(8, [8], 1),
        mask_predictor=mask_rcnn.MaskRCNNPredictor(8, 8, 4),
        **create_two_stage_options(),
    ),
)
write_detector_case(
    "ssdlite",
    detection.ssd.SSD(
        create_backbone(),
        anchor_utils.DefaultBoxGenerator([[2]], scales=[0.3, 0.6]),
        (48, 48),
        4,
        head=ssdlite.SSDLiteHead([8], [4], 4, nn.BatchNorm2d),
        detections_per_img=6,
    ),
)
