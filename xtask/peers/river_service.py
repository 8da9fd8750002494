"""River's logistic regression behind FastAPI, with the routes that `driftline replay` uses.

It is the service that an engineer would write first: rows wait in a dict, and nothing is on disk.
"""

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from river import linear_model, preprocessing

app = FastAPI()
scaler, model, waiting = preprocessing.StandardScaler(), linear_model.LogisticRegression(), {}


@app.put("/v1/models/{name}")
async def create():
    return {}


@app.get("/v1/models/{name}")
async def show():
    return JSONResponse({}, 404)


@app.post("/v1/models/{name}/predict")
async def predict(request: Request):
    event = await request.json()
    cells = event["features"].items()
    numbers = {name: value for name, value in cells if isinstance(value, float)}
    scaler.learn_one(numbers)
    row = scaler.transform_one(numbers)
    row.update((f"{name}={value}", 1.0) for name, value in cells if isinstance(value, str))
    waiting[event["id"]] = row
    yes = model.predict_proba_one(row)[True]
    return JSONResponse({"id": event["id"], "prediction": yes > 0.5, "probability": yes})


@app.post("/v1/models/{name}/label")
async def label(request: Request):
    event = await request.json()
    row = waiting.pop(event["id"], None)
    if row is not None:
        model.learn_one(row, event["label"])
    return JSONResponse({"id": event["id"], "outcome": "waiting" if row is None else "learned"})
