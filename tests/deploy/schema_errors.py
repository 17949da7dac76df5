"""Print what the Kubernetes and Operator schemas reject in a JSON list of objects. Needs requirements.txt."""

import importlib
import json
import sys

from pydantic import ValidationError

MODELS = {
    "v1": "kubernetes.core.v1",
    "apps/v1": "kubernetes.apps.v1",
    "monitoring.coreos.com/v1": "prometheus_operator.v1",
    "monitoring.coreos.com/v1alpha1": "prometheus_operator.v1alpha1",
}

if __name__ == "__main__":
    for rendered in json.load(sys.stdin):
        model = getattr(importlib.import_module(f"cloudcoil.models.{MODELS[rendered['apiVersion']]}"), rendered["kind"])
        try:
            model.model_validate_json(json.dumps(rendered), strict=True, extra="forbid", by_alias=True, by_name=False)
        except ValidationError as error:
            for each in error.errors():
                print(f"{rendered['kind']} {'.'.join(map(str, each['loc']))}: {each['type']}")
