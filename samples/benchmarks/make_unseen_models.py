"""Writes more architectures as make_real_models.py does, to check that the gains on its six carry over.

    python make_unseen_models.py OUTPUT_DIRECTORY [NAME...]
"""

import transformers
from torchvision import models

from make_real_models import WorkloadFactory, create_image_workload, create_text_workload, sample_lengths, write_workloads

WORKLOADS: dict[str, WorkloadFactory] = {
    "efficientnet_b0": lambda: create_image_workload(models.efficientnet_b0()),
    "convnext_tiny": lambda: create_image_workload(models.convnext_tiny()),
    "distilbert_batch": lambda: create_text_workload(transformers.DistilBertConfig(), sample_lengths(8)),
    "mpnet_query": lambda: create_text_workload(transformers.MPNetConfig(), [24]),
    "regnet_y_800mf": lambda: create_image_workload(models.regnet_y_800mf()),
    "densenet121": lambda: create_image_workload(models.densenet121()),
}

if __name__ == "__main__":
    write_workloads(WORKLOADS)
